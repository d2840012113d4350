// The shapes that configuration values share. Each message completes "key.path …".
import { z } from 'zod';

export const text = z.string({ error: 'must be a string, in double quotes' });
export const texts = z.array(text, { error: 'must be a list of strings, such as ["a", "b"]' });
export const onOff = z.boolean({ error: 'must be true or false, without quotes' });
export const OBJECT = { error: 'must be an object, in { }' };

/** People write ports and switches without quotes, and mean the same. */
export const scalar = z.union([z.string(), z.number(), z.boolean()], { error: 'must be a string' }).transform(String);
export const variables = z.record(z.string(), scalar, { error: 'must be an object, such as {"NAME": "value"}' });
