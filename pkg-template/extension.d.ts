export * from "../extension/main.ts";
