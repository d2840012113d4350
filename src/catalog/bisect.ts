// Binary search, for what is kept in order.

/** The first place below `length` that is not `isBefore`, or `length`. All that are before must come first. */
export function bisect(length: number, isBefore: (place: number) => boolean): number {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
