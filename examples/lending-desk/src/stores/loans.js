import { db } from '../db.js';

export const loansOf = (branch) => db.query('select * from loans where branch = $1', [branch]);
