/** A scenario as YAML in which every value has a comment. The yaml package takes seconds over a large cluster. */

export type Value = string | number | boolean | Value[] | { [name: string]: Value };

export type Field = { name: string } & ({ value: Value; comment: string } | { fields: Field[] } | { items: Field[][] });

const PLAIN = /^(?:[A-Za-z_][\w./-]*|\d[\d.]*(?:[A-Za-z%][A-Za-z/]*|\/[a-z]+))$/;
const NOT_TEXT = /^(?:true|false|null|yes|no|on|off|y|n|0[xob].*)$/i;

export function yamlLines(fields: Field[]): string[] {
  return fields.flatMap((field) => {
    if ("value" in field) return `${field.name}: ${flow(field.value)}  ${commentLine(field.comment)}`;
    const lines =
      "fields" in field
        ? yamlLines(field.fields)
        : field.items.flatMap((item) => yamlLines(item).map((line, index) => `${index === 0 ? "-" : " "} ${line}`));
    return lines.length === 0 ? [] : [`${field.name}:`, ...lines.map((line) => `  ${line}`)];
  });
}

/** A file's or a topic's name cannot end the comment, or steer a terminal. */
export function commentLine(text: string): string {
  return `# ${text.replace(/[\p{Cc}\u2028\u2029]/gu, "?")}`.trimEnd();
}

function flow(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (typeof value === "object")
    return `{ ${Object.entries(value)
      .map(([name, inner]) => `${name}: ${flow(inner)}`)
      .join(", ")} }`;
  return typeof value !== "string" || (PLAIN.test(value) && !NOT_TEXT.test(value))
    ? String(value)
    : JSON.stringify(value);
}
