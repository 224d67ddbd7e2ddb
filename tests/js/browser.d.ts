// In Chromium, and not yet in TypeScript's library.
declare const scheduler: { postTask(task: () => void, options: { priority: string }): Promise<void> };
type NavigateEvent = { userInitiated: boolean; sourceElement?: Element | null; destination: { sameDocument: boolean } };
declare const navigation: EventTarget & {
  addEventListener(type: "navigate", listener: (event: NavigateEvent) => void): void;
  removeEventListener(type: "navigate", listener: (event: NavigateEvent) => void): void;
};
// Bindings to the driver, in the isolated world.
declare const orvimaSecretNews: ((payload: string) => void) | undefined;
declare const orvimaLeaving: ((payload: string) => void) | undefined;
declare const orvimaCopied: ((payload: string) => void) | undefined;
declare const orvimaTouched: ((payload: string) => void) | undefined;
declare const orvimaUnprompted: ((payload: string) => void) | undefined;
declare const orvimaNativeDialog: ((payload: string) => void) | undefined;
declare const orvimaTraced: ((payload: string) => void) | undefined;
