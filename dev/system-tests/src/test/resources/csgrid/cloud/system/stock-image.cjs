#!/usr/bin/env node
// Stands in for cloud-init and systemd on a local machine: writes the cloud-config's files below a
// folder, and runs the unit's command there. Takes the arguments of sga-executor.
const { spawn } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const option = (name) => process.argv[process.argv.indexOf(name) + 1];
const root = option("--work-dir");

function write(name, content, mode) {
  fs.mkdirSync(path.dirname(root + name), { recursive: true });
  fs.writeFileSync(root + name, content, { mode });
}

const config = JSON.parse(fs.readFileSync(option("--custom-data"), "utf8").replace(/^#cloud-config/, ""));
config.write_files.forEach((file) => write(file.path, file.content, file.permissions));
// The test changes neither the packages nor the firewall of the computer that runs it.
write("/stubs/apt-get", "#!/bin/sh\n", "0755");
write("/etc/sga/executor.properties", "sga_sandbox=none\n", "0600");
fs.mkdirSync(`${root}/run/sga`, { recursive: true });

const unit = fs.readFileSync(`${root}/etc/systemd/system/${config.runcmd.at(-1).at(-1)}`, "utf8");
const [program, ...words] = unit.match(/^ExecStart=(.*)/m)[1].split(" ");
const service = spawn(root + program, words, {
  stdio: "inherit",
  env: {
    ...process.env,
    PATH: `${root}/stubs:${process.env.PATH}`,
    CONFIGURATION_DIRECTORY: `${root}/etc/sga`,
    STATE_DIRECTORY: `${root}/var/lib/sga`,
    RUNTIME_DIRECTORY: `${root}/run/sga`,
    SGA_EXECUTOR_JAVA_OPTS: process.env.SGA_EXECUTOR_JAVA_OPTS?.replace(
      /(?<=trustStore=)\S+/,
      (store) => path.resolve(store),
    ),
  },
});
process.on("SIGTERM", () => service.kill());
service.on("exit", (code) => process.exit(code ?? 1));
