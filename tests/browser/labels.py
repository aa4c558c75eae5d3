"""Scripts that tell whether a view can be read."""

LOWEST = """() => Math.max(...[...document.querySelectorAll('.tl-player, .tl-chart, .st-key-equation, .st-key-diagram')]
    .map((node) => node.getBoundingClientRect().bottom)) - innerHeight"""

WIDEST = """() => Math.max(...[...document.querySelectorAll('.tl-player, .st-key-charts, p, .st-key-diagram button')]
    .filter((node) => node.offsetWidth && !node.closest('.st-key-layers'))
    .map((node) => node.getBoundingClientRect().right))"""

LABELS = """(least) => [...document.querySelectorAll('.tl-chart .js-plotly-plot')].flatMap((plot) => {
    const [edge, faults] = [plot.getBoundingClientRect(), []];
    const texts = [...plot.querySelectorAll('svg text')].filter((text) => text.getBoundingClientRect().width);
    const drawn = new Set(texts.map((text) => text.dataset.unformatted));
    for (const {mode, text} of plot.data) {
        for (const each of mode?.includes('text') ? [text].flat() : []) {
            if (!drawn.has(each)) faults.push(`missing: ${each}`);
        }
    }
    const places = texts.map((text) => text.getBoundingClientRect());
    places.forEach(({left, right, top, bottom}, at) => {
        const words = texts[at].textContent;
        const across = Math.max(edge.left - left, right - edge.right);
        const down = Math.max(edge.top - top, bottom - edge.bottom);
        if (across > 2 || down > 5) faults.push(`cut off: ${words}`);
        if (parseFloat(getComputedStyle(texts[at]).fontSize) < least) faults.push(`small: ${words}`);
        const covered = places.findIndex((other, index) => index > at
            && Math.min(right, other.right) - Math.max(left, other.left) > 2
            && Math.min(bottom, other.bottom) - Math.max(top, other.top) > 0.45 * (bottom - top));
        if (covered >= 0) faults.push(`overprinted: ${words} and ${texts[covered].textContent}`);
    });
    const formula = document.querySelector('.st-key-equation .katex-display');
    if (innerWidth > 900 && formula?.scrollWidth > formula?.clientWidth + 2) faults.push('the equation is too wide');
    return faults;
})"""
"""Every label that is missing, cut off, smaller than `least` pixels, or printed over another."""
