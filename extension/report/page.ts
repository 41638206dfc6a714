// The report's script. The page is complete without it.
import { getElement } from "./dom.ts";
import { ReportView } from "./view.ts";

new ReportView(getElement(document, "main"), JSON.parse(getElement(document, "#figures").textContent));
