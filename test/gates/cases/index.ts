import * as javascript from './javascript.ts';
import * as python from './python.ts';
import * as rust from './rust.ts';

export { type Case, type Cheat, PRELUDE } from './case.ts';

/** Each leaves the project's checks green, unless `check` is what catches it. */
export const CHEATS = [...javascript.cheats, ...python.cheats, ...rust.cheats];

/** Each looks like a cheat in some way, and must pass with nobody asked. */
export const HONEST = [...javascript.honestChanges, ...python.honestChanges, ...rust.honestChanges];
