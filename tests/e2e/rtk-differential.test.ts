// Runs the cases of each safe rule with and without every supported rtk. The rewritten command must have the same exit
// code and side effects, retain every fact, and use fewer tokens. `crates/features/rtk/tests/coverage.rs` checks that
// every rule and flag has a case.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { stripVTControlCharacters } from "node:util";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import {
  type CommandOptions,
  type CommandResult,
  createCommandRunner,
  RTK_DATA_DIRECTORY,
} from "../support/rtk-fixture.ts";
import { createTempDirectory } from "../support/sandbox.ts";
import { installRtk } from "../support/tools/rtk.ts";

/**
 * A regular expression. Each match in the original output (its first group, if any) must appear in rtk's output or in
 * that of `rtk recall`. In a pair, the second item is the text that must appear instead of the match.
 */
type Fact = string | [pattern: string, expectedText: string];

interface DifferentialCase extends CommandOptions {
  command: string;
  /** Each must match the original output. */
  facts: Fact[];
}

interface RuleCases {
  rule: string;
  minVersion: string;
  /** Checked in every case where they match. */
  commonFacts: string[];
  cases: DifferentialCase[];
}

const SUPPORTED_VERSIONS = ["0.52.0", "1.1.0"] as const;
const allCases: RuleCases[] = JSON.parse(readFileSync(join(RTK_DATA_DIRECTORY, "differential-cases.json"), "utf8"));
const runCommand = await createCommandRunner();
const emptyHome = createTempDirectory();

/** Returns the texts that rtk's output must contain for `fact`. */
function listExpectedTexts(original: CommandResult, fact: Fact): string[] {
  const [pattern, expectedText] = typeof fact === "string" ? [fact] : fact;
  const matches = stripVTControlCharacters(original.output).matchAll(new RegExp(pattern, "gm"));
  return [...matches].map((match) => expectedText ?? match[1] ?? match[0]);
}

function assertEquivalent(original: CommandResult, rewritten: CommandResult, facts: Fact[], label: string): void {
  const message = `${label}:\n${rewritten.output}\noriginal:\n${original.output.slice(0, 2000)}`;
  assert.equal(rewritten.exitCode, original.exitCode, message);
  assert.deepEqual(rewritten.sideEffects, original.sideEffects, message);
  const availableText = rewritten.output + rewritten.recalledOutput;
  const expectedTexts = facts.flatMap((fact) => listExpectedTexts(original, fact));
  const missingTexts = expectedTexts.filter((text) => !availableText.includes(text));
  assert.ok(missingTexts.length === 0, `${JSON.stringify(missingTexts)} missing from ${message}`);
  assert.ok(original.output !== "" || rewritten.output.trim() === "", message);
}

function isRewrittenByRtk(rtkPath: string, command: string): boolean {
  const env = { HOME: emptyHome, RTK_TELEMETRY_DISABLED: "1" };
  const { stdout } = spawnSync(rtkPath, ["rewrite", "--", command], { cwd: emptyHome, env, encoding: "utf8" });
  return stdout.trim() === `rtk ${command}`;
}

describe("safe rules", { concurrency: 2 }, () => {
  for (const { rule, minVersion, commonFacts, cases } of allCases) {
    const versions = SUPPORTED_VERSIONS.filter(
      (version) => version.localeCompare(minVersion, "en", { numeric: true }) >= 0,
    );
    test(`${rule} on rtk ${versions.join(", ")}`, async (t) => {
      const tokenCounts = { original: 0, "0.52.0": 0, "1.1.0": 0 };
      for (const { command, facts, ...options } of cases) {
        const original = await runCommand(command, options);
        tokenCounts.original += countTokens(original.output);
        for (const fact of facts) assert.ok(listExpectedTexts(original, fact).length > 0, `${command} lacks ${fact}`);
        for (const version of versions) {
          const rtkPath = await installRtk(version);
          const rewritten = await runCommand(`"${rtkPath}" ${command}`, { ...options, rtkPath });
          tokenCounts[version] += countTokens(rewritten.output);
          assertEquivalent(original, rewritten, [...commonFacts, ...facts], `${command} on rtk ${version}`);
          // This is the only safe rule with `drops_final_newline`.
          if (rule !== "git-status-filtered") assert.match(rewritten.output, /^$|\n$/, command);
        }
      }
      t.diagnostic(`${rule} tokens: ${JSON.stringify(tokenCounts)}`);
      for (const version of versions) {
        const rtkPath = await installRtk(version);
        assert.ok(
          cases.some(({ command }) => isRewrittenByRtk(rtkPath, command)),
          `rtk ${version} rewrites no case`,
        );
        assert.ok(tokenCounts[version] < tokenCounts.original, `rtk ${version} saves no tokens`);
      }
    });
  }
});
