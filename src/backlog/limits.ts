export const MAX_BYTES = 10 * 2 ** 20;
export const MAX_OPEN_STORIES = 5000;
export const MAX_NESTING = 64;
export const MAX_ALIASES = 100;
export const MAX_TITLE_LENGTH = 200;
export const MAX_FAULTS = 1000;
