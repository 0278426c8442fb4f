// What a bare `npm test` leaves out, to end within 30 minutes on two cores. It all runs in `npm run test:all`, when its
// stage is named, and when its file is run alone.

const isQuick = Boolean(process.env.CUDAMEDIC_QUICK_TESTS);

/** The options of a slow test. */
export const SLOW = { skip: isQuick && 'slow: `npm run test:all` runs it' };

/** The variants of a test, of which a quick run takes the first. */
export const variants = (...all) => (isQuick ? all.slice(0, 1) : all);
