// npm start -- [arguments]: starts Pi with the package loaded, in the current working directory.
import { spawnSync } from "node:child_process";
import { PACKAGE, PI } from "../tests/support/paths.ts";

const [node, ...piArgs] = PI;
const args = [...piArgs, "-e", PACKAGE, ...process.argv.slice(2)];
process.exit(spawnSync(node, args, { cwd: process.env.INIT_CWD, stdio: "inherit" }).status ?? 1);
