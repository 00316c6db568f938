// A module of our own, so that the library can be bundled and still be loaded only when it is needed.
export { Client, Connection } from '@temporalio/client';
