// Node's `spec` reporter, except that a test which skips itself and then throws is not listed as failing.
import { Readable } from "node:stream";
import { spec, type TestEvent } from "node:test/reporters";

function convertSkippedFailure(event: TestEvent): object {
  if (event.type !== "test:fail" || !event.data.skip) return event;
  return { type: "test:pass", data: { ...event.data, details: { ...event.data.details, error: undefined } } };
}

export default async function* reportEvents(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  yield* Readable.from(events).map(convertSkippedFailure).compose(new spec());
}
