// Loaded before Azurite, most of whose start goes to loading libraries that it will not use.
const Module = require("node:module");

// Telemetry and SQL are turned off, though Azurite extends one class of the second as it loads.
// The others serve the HTTP client of a library from which it takes only a serializer.
const UNUSED = new Map([
  ["applicationinsights", {}],
  ["sequelize", { Model: class {} }],
  ["node-fetch", {}],
  ["tough-cookie", {}],
  ["tunnel", {}],
]);
const SELDOM_USED = new Set(["jsonwebtoken", "winston"]);

const { require: load } = Module.prototype;
Module.prototype.require = function (name) {
  if (!SELDOM_USED.has(name)) return UNUSED.get(name) ?? load.call(this, name);
  let loaded;
  return new Proxy({}, { get: (_, key) => (loaded ??= load.call(this, name))[key] });
};
