// In Chromium, and not yet in TypeScript's library.
declare const scheduler: { postTask(task: () => void, options: { priority: string }): Promise<void> };
