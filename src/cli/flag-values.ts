import { InvalidArgumentError } from 'commander';

export function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...value.split(',').map((item) => filled(item).trim())];
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, filled(value)];
}

export function filled(value: string): string {
  if (!value.trim()) throw new InvalidArgumentError('It must not be empty.');
  return value;
}

export function positive(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value)) throw new InvalidArgumentError('It must be a whole number, 1 or more.');
  return Number(value);
}
