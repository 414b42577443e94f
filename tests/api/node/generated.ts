// A client typed by openapi-typescript, which writes schema.d.ts from /openapi.json.
import createClient from "openapi-fetch";
import type { paths } from "./schema.js";

declare const process: { argv: string[] };
const [baseUrl, user, query] = process.argv.slice(2);
const client = createClient<paths>({ baseUrl, headers: { "X-User-Id": user } });

const { data, error } = await client.POST("/v1/runs", { body: { query, reply: "wait" } });
// The same route gives a stream, which is typed as a string.
if (!data || typeof data === "string") throw new Error(error?.detail);
const run = await client.GET("/v1/runs/{run_id}", { params: { path: { run_id: data.id } } });
const answer = run.data?.answer;
console.log(JSON.stringify({ text: answer?.text, urls: answer?.sources.map(({ url }) => url) }));
