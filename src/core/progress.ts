// Progress as lines of text, which suit a terminal, a log and the chat alike.

const WIDTH = 20;
const QUIET_MS = 2000;

/** Reports a bar now and then, ever less often. Short work passes in silence, unless its start `wasShown`. */
export function progressLines(
  label: string,
  report: (line: string) => void,
  wasShown = false,
): (done: number, total: number) => void {
  let [last, quiet] = [performance.now(), QUIET_MS];
  return (done, total) => {
    const isUnseen = quiet === QUIET_MS && !wasShown;
    if (done < total ? performance.now() - last < quiet : isUnseen) return;
    [last, quiet] = [performance.now(), quiet * 1.5];
    report(`${label} ${bar(done / total)}`);
  };
}

export function bar(share: number): string {
  const filled = Math.floor(Math.min(1, share) * WIDTH);
  return `${'█'.repeat(filled)}${'░'.repeat(WIDTH - filled)} ${Math.floor(Math.min(1, share) * 100)}%`;
}
