import type { Reply } from "../../tests/support/model.ts";
import type { DemoScenario } from "./support/scenario.ts";

function callTodo(args: object): Reply {
  return { tools: [["todo", args]] };
}

export default {
  title: "The todo list",
  createOptions: () => ({
    optimizer: { todo: { enabled: true } },
    script: [
      callTodo({
        op: "init",
        items: ["Add the locale column", "Backfill old rows", "Drop the old index", "Update the docs"],
      }),
      callTodo({ op: "done", task: "Add the locale column" }),
      "The column is in.",
      callTodo({ op: "done", task: "Backfill old rows" }),
      "The rows are filled. Dropping the index locks the table: shall I do it now?",
    ],
  }),
  async run(pi, printScreen) {
    await pi.submit("Store each user's locale", /shall I do it now/);
    printScreen("The model stopped with open tasks and received a reminder. No reminder follows its question.");
    await pi.submit("/todo block index: wait for tonight", /1 blocked ━/);
    await pi.submit("/todo", /4\. ▸ Update the docs/);
    printScreen("/todo shows and edits the list, and the model receives the result with the next request.");
  },
} satisfies DemoScenario;
