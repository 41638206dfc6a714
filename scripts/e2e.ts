// npm run e2e -- [node --test flags] [files]: runs end-to-end tests against a quick build of the working tree.
import { buildPackage, QUICK_PACKAGE } from "./build/package.ts";
import { runNodeTests } from "./toolchain/node-test.ts";

await buildPackage("quick", QUICK_PACKAGE);
runNodeTests(process.argv.slice(2), { PI_OPTIMIZER_PKG: QUICK_PACKAGE });
