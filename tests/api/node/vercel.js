// The Vercel AI SDK with its default provider call. It reads OPENAI_BASE_URL and OPENAI_API_KEY.
import { openai } from "@ai-sdk/openai";
import { generateText, Output, streamText } from "ai";
import { z } from "zod";

const model = openai("news-agent");
const question = { role: "user", content: process.argv[2] };

const whole = await generateText({ model, messages: [question] });
const errors = [];
const streamed = streamText({
  model,
  messages: [question, ...whole.response.messages, question],
  onError: ({ error }) => errors.push(String(error)),
});
await streamed.consumeStream();
const schema = z.object({ port: z.string() });
const structured = await generateText({
  model,
  messages: [question],
  output: Output.object({ schema }),
});

const summary = async (result) => ({
  text: await result.text,
  urls: (await result.sources).map((source) => source.url),
  finish: await result.finishReason,
});
const turns = [await summary(whole), await summary(streamed)];
console.log(JSON.stringify({ turns, errors, data: structured.output }));
