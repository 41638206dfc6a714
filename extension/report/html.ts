// HTML templates that escape every interpolated value, so that text from a session can never become markup.

/** Markup that is safe to insert into a document. Only `html` creates it. */
class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

export type { Html };

/** `false`, `null` and `undefined` render as nothing, which allows `condition && content`. */
export type Content = Html | string | number | false | null | undefined | Content[];

function serializeContent(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (Array.isArray(content)) return content.map(serializeContent).join("");
  if (content === false || content === null || content === undefined) return "";
  // The HTML parser would convert an unescaped carriage return to a line feed.
  return String(content).replace(/[&<>"'\r]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag. Values may appear in text and in quoted attributes. */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(String.raw({ raw: strings }, ...values.map(serializeContent)));
}
