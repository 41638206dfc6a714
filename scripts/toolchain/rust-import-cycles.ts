// Finds import cycles between the files of a crate, which rustc permits. It reads `use` declarations and paths that
// start with `crate::` or `super::` as text, and so relies on rustfmt's layout.
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A module path relative to the crate root, such as `["eviction", "batch"]`. */
type ModulePath = string[];

interface SourceModule {
  file: string;
  /** The paths that the module's own code refers to. */
  imports: ModulePath[];
  /** The targets of its `pub use` declarations. They forward an import and are not dependencies themselves. */
  reexports: ModulePath[];
}

const USE_DECLARATION = /^\s*(pub(?:\([^)]*\))? )?use ([^;]+);/gm;
const INLINE_PATH = /(?<![$\w:])(?:crate|super)(?:::\w+)+/g;
const TEST_MODULE = /^#\[cfg\(test\)\]\nmod \w+ \{$.*?^\}$/gms;
const COMMENT_LINE = /^\s*\/\/.*$/gm;

/** Expands `a::{b, c::{d, e}}` into `a::b`, `a::c::d` and `a::c::e`. */
function expandUseTree(tree: string): string[] {
  let text = tree.replace(/ as \w+/g, "").replace(/\s/g, "");
  const innermostGroup = /([\w:]*)\{([^{}]*)\}/;
  while (innermostGroup.test(text)) {
    text = text.replace(innermostGroup, (_, prefix: string, items: string) =>
      items.replace(/[^,]+/g, (item) => prefix + item),
    );
  }
  return text.split(",").filter(Boolean);
}

/** Resolves `path`, as written in the module `base`, against the crate root. */
function resolvePath(path: string, base: ModulePath): ModulePath {
  let resolved = base;
  for (const segment of path.split("::")) {
    if (segment === "crate") resolved = [];
    else if (segment === "super") resolved = resolved.slice(0, -1);
    else if (segment !== "self") resolved = [...resolved, segment];
  }
  return resolved;
}

/** Returns the modules in `sourceDirectory`, except test modules, by their path joined with `::`. */
function readModules(sourceDirectory: string): Map<string, SourceModule> {
  const modules = new Map<string, SourceModule>();
  for (const file of globSync("**/*.rs", { cwd: sourceDirectory }).sort()) {
    const modulePath = file.replace(/(^lib|[\\/]mod)?\.rs$/, "").match(/[^\\/]+/g) ?? ([] as string[]);
    if (modulePath.includes("tests")) continue;
    const source = readFileSync(join(sourceDirectory, file), "utf8").replace(TEST_MODULE, "").replace(COMMENT_LINE, "");
    const inlinePaths = source.replace(USE_DECLARATION, "").match(INLINE_PATH) ?? [];
    const imports = inlinePaths.map((path) => resolvePath(path, modulePath));
    const reexports: ModulePath[] = [];
    for (const [, visibility, tree = ""] of source.matchAll(USE_DECLARATION)) {
      (visibility ? reexports : imports).push(...expandUseTree(tree).map((path) => resolvePath(path, modulePath)));
    }
    modules.set(modulePath.join("::"), { file, imports, reexports });
  }
  return modules;
}

/** Returns the module that defines the item at `path`. An external item resolves to the module that names it. */
function findDefiningModule(path: ModulePath, modules: Map<string, SourceModule>): SourceModule | undefined {
  for (let length = path.length; length >= 0; length--) {
    const module = modules.get(path.slice(0, length).join("::"));
    if (!module) continue;
    const target = module.reexports.find((reexport) => reexport.at(-1) === path[length]);
    const isForwarded = target && target.join() !== path.slice(0, target.length).join();
    return isForwarded ? findDefiningModule(target, modules) : module;
  }
  return undefined;
}

/** Returns the import cycles in the crate whose sources are in `sourceDirectory`, each as a list of files. */
export function findImportCycles(sourceDirectory: string): string[][] {
  const modules = readModules(sourceDirectory);
  const visitedModules = new Set<SourceModule>();
  const cycles: string[][] = [];

  function visitModule(module: SourceModule, ancestors: SourceModule[]): void {
    if (ancestors.includes(module)) {
      cycles.push([...ancestors.slice(ancestors.indexOf(module)), module].map(({ file }) => file));
    }
    if (visitedModules.has(module)) return;
    visitedModules.add(module);
    for (const dependency of new Set(module.imports.map((path) => findDefiningModule(path, modules)))) {
      if (dependency && dependency !== module) visitModule(dependency, [...ancestors, module]);
    }
  }

  for (const module of modules.values()) visitModule(module, []);
  return cycles;
}
