// The modules and constants that build.ts provides when it bundles the page.
declare module "package/optimizer.wasm" {
  const base64: string;
  export default base64;
}
declare module "package/bindings.js" {
  export const instantiateAsync: typeof import("../../extension/generated/bindings.js").instantiateAsync;
}
declare module "*.jsonl" {
  const text: string;
  export default text;
}
declare module "*.css" {}

/** Pi's built-in models, as a JSON array. */
declare const MODEL_CATALOG_JSON: string;
