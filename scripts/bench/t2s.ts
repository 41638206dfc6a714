// Compares T2S with other converters: speed, cold start, accuracy and worst-case inputs.
import { dataDirectory } from "./support/measure.ts";
import { reportAccuracy } from "./t2s/accuracy.ts";
import { loadConverters } from "./t2s/converters.ts";
import { reportSpeed, reportWorstCases } from "./t2s/speed.ts";

if (!dataDirectory) console.log("Without --data, speed is measured on sample prompts, and accuracy is not measured.");
const converters = await loadConverters();
reportSpeed(converters);
if (dataDirectory) await reportAccuracy(converters, dataDirectory);
await reportWorstCases();
