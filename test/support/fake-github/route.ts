import type { Json } from './description.ts';
import type { State } from './state.ts';

export interface Call {
  state: State;
  login: string;
  params: Record<string, string>;
  query: URLSearchParams;
  body: Json;
}

/** By method and path, as the description writes them, with `~` for the repository. A POST's success is 201. */
export type Routes = Record<string, (call: Call) => Json>;

export const REPOSITORY = 'owner/shop';
