export const certificateLink = (erasureId: string): string => `/audit/erasures/${encodeURIComponent(erasureId)}`;
