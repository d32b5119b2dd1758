const SERIES_COLOURS = ["var(--accent)", "var(--muted)", "var(--waiting)", "var(--verified)", "var(--danger)"];

/** How many agent versions a chart tells apart. The worst come first. */
export const MOST_SERIES = SERIES_COLOURS.length;

export const colourOf = (place: number): string => SERIES_COLOURS[place] ?? "var(--line-strong)";
