// Answers the service worker's questions for this tab.

import type { Notice } from "../protocol.js";
import { type Answer, type Question, channelName, hold, lockName } from "../serving.js";
import type { Files } from "./files.js";

/** It goes on for as long as the worker lives. `tell` learns of each file, for a trace. */
export async function serve(files: Files, tab: string, tell: (notice: Notice) => void): Promise<void> {
  const channel = new BroadcastChannel(channelName(tab));
  channel.onmessage = async ({ data: { id, name, isImage, child, from = NaN } }: MessageEvent<Question>): Promise<void> => {
    const answer: Answer = { id, isIsolated: crossOriginIsolated };
    try {
      if (child) await hold(lockName(child, tab));
      // A trace leaves out what is played in parts, or the next release would download all of it first.
      const part = from >= 0 ? await files.part(name, from) : undefined;
      const file = part ? undefined : await files.get(name, isImage);
      Object.assign(answer, part ?? { blob: file?.blob });
      if (file) tell({ served: { path: file.path, size: file.blob.size, bundle: file.bundle } });
    } catch (error) {
      console.error(`Baler cannot give \`${name}\`:`, error);
      answer.hasFailed = true;
    }
    channel.postMessage(answer);
  };
  await hold(lockName(tab, tab));
}
