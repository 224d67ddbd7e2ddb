// In Chromium, and not yet in TypeScript's library.
declare const scheduler: { postTask(task: () => void, options: { priority: string }): Promise<void> };
// A binding to the driver, in the isolated world.
declare const orvimaTouched: ((payload: string) => void) | undefined;
