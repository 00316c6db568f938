import { Refusal } from '../../domain/refusal.ts';
import type { ForgeLocation } from '../../domain/settings.ts';
import type { HttpClient } from '../http.ts';

/** One repository on GitHub or Gitea, whose APIs have much in common. */
export interface RepositoryApi {
  http: HttpClient;
  location: ForgeLocation;
  /** `repos/OWNER/NAME`. */
  repo: string;
}

/** A name with slashes, such as a branch's, as a part of a URL's path. */
export function encodeSegments(name: string): string {
  return name.split('/').map(encodeURIComponent).join('/');
}

/** Forges ignore case in the names of accounts, repositories and labels. */
export function isSameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** For what is good to have, and that a server or a token may not offer. */
export async function unlessRefused<T>(asking: Promise<T>): Promise<T | undefined> {
  try {
    return await asking;
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}
