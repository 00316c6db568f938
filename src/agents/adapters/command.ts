import path from 'node:path';
import type { Adapter } from '../adapter.ts';
import { replyFile } from '../reply-file.ts';
import { replySchema } from '../reply-schema.ts';

/** Any program: the prompt is on its stdin, and it writes its reply to a file. */
export const commandAdapter: Adapter = {
  abilities: { enforcesReadOnly: false, resumes: false, reportsCost: 'unknown', capsCost: false },
  toolFiles: ['.aider.chat.history.md', '.aider.input.history', '.aider.tags.cache.*/**'],

  launch(call) {
    const { agent, folder, role, attempt, story, shape } = call;
    const request = path.join(folder, 'request.json');
    return {
      args: agent.args,
      env: {
        TIDEMILL_ROLE: role,
        TIDEMILL_STORY: story.id,
        TIDEMILL_REQUEST: request,
        TIDEMILL_REPLY: replyFile(call),
      },
      folders: [path.dirname(replyFile(call))],
      files: { [request]: JSON.stringify({ role, attempt, story, schema: replySchema(shape) }) },
    };
  },
};
