import * as z from 'zod';
import { listRecord } from './json-list.ts';

/** The stories that a wave's review has covered, so that a later run reviews the rest and nothing twice. */
export const reviewed = listRecord('reviewed.json', z.string());
