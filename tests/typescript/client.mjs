// Asks one question through an independent MCP client, picks the form's second choice, and prints what came back.
const [sdk, question, command, ...args] = process.argv.slice(2);
const modern = sdk === "client";
const { Client } = await import(modern ? "@modelcontextprotocol/client" : "@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = await import(
  modern ? "@modelcontextprotocol/client/stdio" : "@modelcontextprotocol/sdk/client/stdio.js"
);
const elicitation = modern ? "elicitation/create" : (await import("@modelcontextprotocol/sdk/types.js")).ElicitRequestSchema;

const client = new Client(
  { name: "typescript", version: "1" },
  { capabilities: { elicitation: { form: {} } }, versionNegotiation: { mode: "auto" } },
);
client.setRequestHandler(elicitation, async ({ params }) => ({
  action: "accept",
  content: { choice: params.requestedSchema.properties.choice.enum[2] },
}));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
const { tools } = await client.listTools();
const { structuredContent } = await client.callTool({ name: "ask", arguments: JSON.parse(question) });
console.log(JSON.stringify({ tools: tools.map((tool) => tool.name), reply: structuredContent }));
await client.close();
