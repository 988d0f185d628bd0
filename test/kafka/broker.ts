/** One real KRaft node on loopback, and Kafka's command-line tools aimed at it. */
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import path from "node:path";
import { promisify } from "node:util";
import { scratchFolder } from "./driver.js";
import { javaEnvironment } from "./java.js";

/** Long-lived processes run under `timeout`, so that they stop even if the test is killed. */
const LIFETIME_S = 420;
const JAVA = "java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx512m";
const TOOLS = {
  "kafka-configs.sh": "ConfigCommand",
  "kafka-console-consumer.sh": "consumer.ConsoleConsumer",
  "kafka-console-producer.sh": "ConsoleProducer",
  "kafka-dump-log.sh": "DumpLogSegments",
  "kafka-get-offsets.sh": "GetOffsetShell",
  "kafka-log-dirs.sh": "LogDirsCommand",
  "kafka-topics.sh": "TopicCommand",
};

export type Broker = Awaited<ReturnType<typeof startBroker>>;

export async function startBroker(settings: object) {
  const home = scratchFolder();
  const [address, controller] = await freeAddresses(2);
  const properties = {
    "process.roles": "broker,controller",
    "node.id": 0,
    listeners: `PLAINTEXT://${address},CONTROLLER://${controller}`,
    "advertised.listeners": `PLAINTEXT://${address},CONTROLLER://${controller}`,
    "controller.listener.names": "CONTROLLER",
    "controller.quorum.voters": `0@${controller}`,
    "log.dirs": path.join(home, "data"),
    "offsets.topic.replication.factor": 1,
    ...settings,
  };
  const lines = Object.entries(properties).map(([name, value]) => `${name}=${value}\n`);
  fs.writeFileSync(path.join(home, "server.properties"), lines.join(""));
  for (const [script, main] of Object.entries(TOOLS)) {
    fs.writeFileSync(path.join(home, script), `#!/bin/sh\nexec ${JAVA} org.apache.kafka.tools.${main} "$@"\n`, {
      mode: 0o755,
    });
  }

  const env = { ...javaEnvironment(), PATH: home + path.delimiter + process.env.PATH, BOOTSTRAP_SERVER: address };
  const running: ChildProcess[] = [];
  /** Runs a command line as an operator would paste it, and gives what it prints. */
  const shell = async (command: string) =>
    (await promisify(execFile)("sh", ["-ec", command], { cwd: home, env, maxBuffer: 2 ** 28, timeout: 120_000 }))
      .stdout;
  const background = (command: string) => {
    const child = spawn("sh", ["-c", `exec timeout -k 10 ${LIFETIME_S} ${command}`], {
      cwd: home,
      env,
      stdio: ["pipe", "ignore", "ignore"],
    });
    running.push(child);
    return child;
  };

  await shell(`${JAVA} kafka.tools.StorageTool format --cluster-id c3RyZWFtZml0LXRlc3RzAA --config server.properties`);
  background(`${JAVA} kafka.Kafka server.properties`);
  return {
    home,
    shell,
    tool: (script: keyof typeof TOOLS, options: string) => shell(`${script} --bootstrap-server ${address} ${options}`),
    /** Each line written to it is `key:value`, and becomes a batch of its own. */
    producer: (topic: string) =>
      background(
        `kafka-console-producer.sh --bootstrap-server ${address} --topic ${topic} --batch-size 1 --timeout 0 ` +
          "--reader-property parse.key=true --reader-property key.separator=:",
      ),
    async stop() {
      const alive = running.filter((child) => child.exitCode === null && child.signalCode === null);
      await Promise.all(alive.map((child) => child.kill() && once(child, "exit")));
      fs.rmSync(home, { recursive: true });
    },
  };
}

async function freeAddresses(count: number): Promise<string[]> {
  const servers = Array.from({ length: count }, () => net.createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const addresses = servers.map((server) => `127.0.0.1:${server.address().port}`);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return addresses;
}
