import { Refusal } from '../domain/refusal.ts';
import type { Settings } from '../domain/settings.ts';
import { readSettingsText } from './file.ts';

export const ORDERS = ['file', 'any', 'infer'] as const;
export const DEFAULT_WAVE_SIZE = 8;

export type PeekedSettings = Pick<Settings, 'backlog' | 'format' | 'order' | 'waveSize' | 'base' | 'branch'>;

/** A few settings, without the cost of loading the schema. What is missing or broken counts as not set. */
export async function peekSettings(root: string): Promise<PeekedSettings> {
  const data = await readLoosely(root);
  const text = (key: keyof PeekedSettings): string | undefined =>
    (typeof data[key] === 'string' && data[key].trim()) || undefined;
  const waveSize = Number(text('waveSize'));
  return {
    backlog: text('backlog'),
    format: text('format')?.toLowerCase(),
    order: ORDERS.find((order) => order === text('order')?.toLowerCase()),
    waveSize: Number.isInteger(waveSize) && waveSize > 0 ? waveSize : DEFAULT_WAVE_SIZE,
    base: text('base'),
    branch: text('branch'),
  };
}

async function readLoosely(root: string): Promise<Record<string, unknown>> {
  try {
    const text = await readSettingsText(root);
    // Most files set none of these keys, and then the parser need not load.
    if (!text || !/\b(backlog|format|order|waveSize|base|branch)["']?\s*:/.test(text)) return {};
    const { parseSettingsDocument } = await import('./document.ts');
    return parseSettingsDocument(text).data as Record<string, unknown>;
  } catch (error) {
    if (error instanceof Refusal) return {};
    throw error;
  }
}
