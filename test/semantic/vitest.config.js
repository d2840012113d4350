import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/semantic/*.test.ts'],
    testTimeout: 120_000,
    expect: { poll: { timeout: 60_000, interval: 50 }, requireAssertions: true },
  },
});
