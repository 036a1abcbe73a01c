import { loansOf } from '../stores/loans.js';

export const list = (request) => loansOf(request.branch);
