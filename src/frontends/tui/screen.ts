// All that is on the screen, kept outside React: what was printed for good, the open questions, and who gets the keys.
import type { ReactElement } from 'react';
import { Emitter } from '../../platform/async.ts';
import { wrap } from '../../reports/style.ts';
import type { Key } from './input/keys.ts';

/** Events that come in a rush are drawn together. Keys are drawn at once. */
const REDRAW_MS = 20;
/** A question takes no answer until it has been on the screen, with no key pressed, for this long. */
const SETTLE_MS = 400;
/** After this long without a key, the user may be looking elsewhere. */
const AWAY_MS = 5000;

export interface Size {
  columns: number;
  rows: number;
}

export interface Dialog {
  render(): ReactElement;
  press(key: Key): void;
  /** The user did not open it, so the next keys may have been meant for the prompt. */
  interrupts?: boolean;
  /** The rows that it is about. They are printed as it opens, and nothing else is until it closes. */
  subject?: readonly string[];
}

/** Makes a dialog, which closes when it calls `answer`. */
export type Question<T> = (answer: (value: T) => void) => Dialog;

/** What lies behind the dialogs, and gives them a place among its own parts. */
export interface Scene {
  render(dialog: ReactElement | undefined): ReactElement | undefined;
  press(key: Key): void;
}

/** What React draws. Nothing in it changes once it is made. */
export interface Frame {
  size: Size;
  printed: string[];
  live: ReactElement | undefined;
}

export const EMPTY_SCENE: Scene = { render: (dialog) => dialog, press: () => {} };

export class Screen {
  readonly frames = new Emitter();
  readonly bell = new Emitter();
  scene = EMPTY_SCENE;
  #frame: Frame;
  #unprinted: string[] = [];
  #dialogs: Dialog[] = [];
  /** What has to wait until the open question is answered. */
  #held: string[] = [];
  #lastKeyAt = performance.now();
  #openedAt = 0;
  #typing: 'settling' | 'writing-prompt' | 'answering' = 'answering';
  #timer: NodeJS.Timeout | undefined;

  constructor(size: Size) {
    this.#frame = { size, printed: [], live: undefined };
  }

  get frame(): Frame {
    return this.#frame;
  }

  get size(): Size {
    return this.#frame.size;
  }

  /** `text` may have styles. Whatever in it came from outside must be printable already. */
  print(text: string, mark = ''): void {
    this.#printRows(wrap(text, this.size.columns, mark));
  }

  /** For an address, which can be clicked or copied only if the terminal itself folds it. */
  printUnbroken(line: string): void {
    this.#printRows([line]);
  }

  /** Rings the terminal's bell, unless the user is at the keyboard. */
  ringBell(): void {
    if (performance.now() - this.#lastKeyAt >= AWAY_MS) this.bell.emit();
  }

  /** Resolves with the answer, or with `undefined` if `signal` aborts first. Questions wait their turn. */
  ask<T>(question: Question<T>, signal?: AbortSignal): Promise<T | undefined> {
    return new Promise((resolve) => {
      const close = (value?: T): void => {
        signal?.removeEventListener('abort', withdraw);
        this.#setDialogs(this.#dialogs.filter((other) => other !== dialog));
        resolve(value);
      };
      const withdraw = (): void => close();
      const dialog = question(close);
      signal?.addEventListener('abort', withdraw);
      if (signal?.aborted) close();
      else this.#setDialogs([...this.#dialogs, dialog]);
    });
  }

  press(key: Key): void {
    const [dialog] = this.#dialogs;
    if (dialog && !(dialog.interrupts && this.#isTypedAhead(key)))
      dialog.press(key.name === 'ctrl+c' ? { name: 'escape', text: '' } : key);
    else this.scene.press(key);
    this.#lastKeyAt = performance.now();
    this.draw();
  }

  drawSoon(): void {
    this.#timer ??= setTimeout(() => this.draw(), REDRAW_MS);
  }

  draw(size = this.size): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { printed } = this.#frame;
    this.#frame = {
      size,
      printed: this.#unprinted.length > 0 ? [...printed, this.#unprinted.splice(0).join('\n')] : printed,
      live: this.scene.render(this.#dialogs[0]?.render()),
    };
    this.frames.emit();
  }

  #printRows(rows: readonly string[]): void {
    if (this.#dialogs[0]?.subject) this.#held = this.#held.concat(rows);
    else this.#unprinted = this.#unprinted.concat(rows);
    this.drawSoon();
  }

  /** Someone who types on without seeing the question is writing a prompt, up to and including their Enter. */
  #isTypedAhead({ name, text }: Key): boolean {
    if (name === 'escape' || name === 'ctrl+c') return false;
    const stillMs = performance.now() - Math.max(this.#lastKeyAt, this.#openedAt);
    const isHasty = this.#typing !== 'answering' && stillMs < SETTLE_MS;
    const isWriting = name === 'text' && !/^\d$/.test(text);
    const goesOnWriting = this.#typing === 'writing-prompt' && name !== 'up' && name !== 'down';
    const isAhead = isHasty || isWriting || goesOnWriting;
    if (!isAhead) this.#typing = 'answering';
    else if (name === 'enter') this.#typing = 'settling';
    else if (name === 'text') this.#typing = 'writing-prompt';
    return isAhead;
  }

  #setDialogs(dialogs: Dialog[]): void {
    const [first] = dialogs;
    if (first !== this.#dialogs[0]) {
      [this.#typing, this.#openedAt] = ['settling', performance.now()];
      this.#unprinted = this.#unprinted.concat(this.#held.splice(0), first?.subject ?? []);
      if (first) this.ringBell();
    }
    this.#dialogs = dialogs;
    this.drawSoon();
  }
}
