// npm run test:hindsight: tests memory against a real Hindsight server, which is installed on the first run.
import { runNodeTests } from "./toolchain/node-test.ts";

runNodeTests([...process.argv.slice(2), "tests/e2e/hindsight/*.test.ts"]);
