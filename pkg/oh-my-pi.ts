// The entry point for oh-my-pi, which refuses to load a file that imports Pi's terminal package.
import * as agent from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@oh-my-pi/pi-natives";
import { activate, OhMyPiAdapter } from "./extension.js";

export default function activateInOhMyPi(pi: agent.ExtensionAPI): void {
  activate(new OhMyPiAdapter(pi, agent, (data) => matchesKey(data, "escape", true)));
}
