import shop from './shop.js';

export function heading() {
  return `*** ${shop.toUpperCase()} ***`;
}
