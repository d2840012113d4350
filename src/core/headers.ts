// What can be sent as an HTTP header.

export const HEADER_FORM = 'a header is a plain name and one line of Latin text';

export function isHeader(name: string, value: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name) && !/[^\t\x20-\x7E\x80-\xFF]/.test(value.trim());
}
