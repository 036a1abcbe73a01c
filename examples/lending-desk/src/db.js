export const db = { query: async (sql, values) => [] };
