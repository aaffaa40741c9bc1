// Checks VM requests against the model that Microsoft generates from its Compute API specification
// and publishes in the npm package @azure/arm-compute (MIT licence).
// Usage: node compute-request.cjs PACKAGE_FOLDER REQUEST.json...
const fs = require("node:fs");
const path = require("node:path");

const [folder, ...requests] = process.argv.slice(2);
const models = path.resolve(folder, "dist/commonjs/models");
const mappers = require(`${models}/mappers.js`);
const known = require(`${models}/index.js`);
const declarations = fs.readFileSync(`${models}/index.d.ts`, "utf8");

/** The values of an open enumeration, which only the type declarations tie to its field. */
function knownValues(model, field) {
  const found = declarations.match(new RegExp(`^export interface ${model} (?:extends (\\w+) )?{$([^]*?)^}`, "m"));
  const type = found?.[2].match(new RegExp(`^ +${field}\\??: (\\w+);`, "m"))?.[1];
  const values = known[`Known${type}`];
  // The specification says that its list of sizes is no longer kept up.
  return values && type !== "VirtualMachineSizeTypes" ? Object.values(values) : undefined;
}

/** The model names a nested field by its dotted path. */
function flatten(object, fields, prefix = "") {
  return Object.entries(object).flatMap(([key, value]) =>
    [...fields.keys()].some((name) => name.startsWith(`${prefix}${key}.`))
      ? flatten(value, fields, `${prefix}${key}.`)
      : [[prefix + key, value]],
  );
}

function* faultsOfObject(object, model, at) {
  const fields = new Map(
    Object.entries(mappers[model].type.modelProperties ?? {}).map(([name, field]) => [
      field.serializedName,
      { ...field, values: knownValues(model, name) },
    ]),
  );
  const given = new Map(flatten(object, fields));
  for (const [name, field] of fields) {
    if (field.required && !given.has(name)) yield `${at}.${name} is required`;
  }
  for (const [name, value] of given) {
    const field = fields.get(name);
    if (!field) yield `${at}.${name} is not a field of ${model}`;
    else if (field.readOnly) yield `${at}.${name} is read-only`;
    else yield* faults(value, field, `${at}.${name}`);
  }
}

function* faults(value, { type, values = type.allowedValues }, at) {
  const expected = { Composite: "object", Dictionary: "object", Sequence: "array", Enum: "string" };
  const actual = Array.isArray(value) ? "array" : value === null ? "null" : typeof value;
  if (actual !== (expected[type.name] ?? type.name.toLowerCase())) {
    yield `${at} is ${actual}, not ${type.name}`;
  } else if (type.name === "Composite") {
    yield* faultsOfObject(value, type.className, at);
  } else if (typeof value === "object") {
    for (const [key, member] of Object.entries(value)) {
      yield* faults(member, type.element ?? type.value, `${at}[${key}]`);
    }
  } else if (values && !values.includes(value)) {
    yield `${at} is ${value}, not one of ${values.join(", ")}`;
  }
}

for (const request of requests) {
  const body = JSON.parse(fs.readFileSync(request, "utf8"));
  for (const fault of faultsOfObject(body, "VirtualMachine", path.basename(request))) {
    console.error(fault);
    process.exitCode = 1;
  }
}
