'use strict';
// Zoom, search and keys for the flame graphs. flame.c says how their bars are laid out.
{
  const NARROW_PIXELS = 40;

  const numberOf = (element, name) => Number(element.style.getPropertyValue(name));

  class Graph {
    constructor(element) {
      this.element = element;
      this.bars = new Map();
      const path = [];
      for (const button of element.querySelectorAll('button')) {
        const depth = numberOf(button, '--y');
        const words = `${button.textContent} ${button.dataset.file || ''}`.toLowerCase();
        path[depth] = { button, depth, words, parent: path[depth - 1] };
        this.bars.set(button, path[depth]);
      }
      this.zoomed = null;
    }

    // Bars outside the zoom are hidden, so that Tab passes over them. With null, it zooms out.
    zoom(target) {
      const callers = new Set();
      const callees = new Set();
      for (let bar = target; bar; bar = bar.parent) callers.add(bar);
      for (const bar of this.bars.values()) {
        if (!target || bar === target || callees.has(bar.parent)) callees.add(bar);
        bar.button.hidden = !callers.has(bar) && !callees.has(bar);
      }
      this.element.style.setProperty('--from', target ? numberOf(target.button, '--x') : '');
      this.element.style.setProperty('--span', target ? numberOf(target.button, '--w') : '');
      this.zoomed = target;
    }

    // Returns the percentage under the bars that match. One under another counts once.
    search(text) {
      const covered = new Set();
      let share = 0;
      for (const bar of this.bars.values()) {
        const matches = text !== '' && bar.depth > 0 && bar.words.includes(text);
        bar.button.classList.toggle('match', matches);
        if (matches && !covered.has(bar.parent)) share += numberOf(bar.button, '--w');
        if (matches || covered.has(bar.parent)) covered.add(bar);
      }
      this.element.classList.toggle('searched', text !== '');
      return share;
    }

    neighbour(bar, key) {
      const shown = [...this.bars.values()].filter((other) => !other.button.hidden);
      const row = shown.filter((other) => other.depth === bar.depth);
      return {
        ArrowUp: bar.parent,
        ArrowDown: shown.find((other) => other.parent === bar),
        ArrowLeft: row[row.indexOf(bar) - 1],
        ArrowRight: row[row.indexOf(bar) + 1],
      }[key];
    }
  }

  // A section has one graph, or one for each run of a comparison.
  class FlameSection {
    constructor(section) {
      this.section = section;
      this.graphs = [...section.querySelectorAll('.flame')].map((element) => new Graph(element));
      this.input = section.querySelector('input');
      this.zoomOutButton = section.querySelector('.zoom-out');
      for (const graph of this.graphs) this.listenTo(graph);
      this.input.addEventListener('input', () => this.search());
      this.input.addEventListener('keydown', (event) => this.onSearchKey(event));
      this.zoomOutButton.addEventListener('click', () => this.zoomOut());
      section.querySelector('.skip').addEventListener('click', () => this.skip());
      document.addEventListener('keydown', (event) => {
        if (event.key === 'Escape' && !event.defaultPrevented) this.zoomOut();
      });
    }

    listenTo(graph) {
      const on = (type, act) => graph.element.addEventListener(type, (event) => {
        if (graph.bars.has(event.target)) act(graph.bars.get(event.target), event);
      });
      on('mouseover', (bar) => this.describe(bar));
      on('focusin', (bar) => this.describe(bar));
      on('click', (bar) => {
        this.zoom(graph, bar);
        bar.button.focus();
      });
      on('keydown', (bar, event) => {
        if (!event.key.startsWith('Arrow') || event.altKey) return;
        event.preventDefault();
        (graph.neighbour(bar, event.key) || bar).button.focus();
      });
      on('reveal', (bar) => this.reveal(graph, bar));
    }

    describe({ button }) {
      const file = button.dataset.file ? ` (${button.dataset.file})` : '';
      this.section.querySelector('.chosen-bar').textContent =
        `${button.textContent}${file}: ${button.title}`;
    }

    zoom(graph, bar) {
      graph.zoom(bar);
      this.zoomOutButton.setAttribute('aria-disabled', !this.graphs.some(({ zoomed }) => zoomed));
    }

    zoomOut() {
      for (const graph of this.graphs) if (graph.zoomed) this.zoom(graph, null);
    }

    reveal(graph, bar) {
      this.zoom(graph, null);
      if (bar.button.offsetWidth < NARROW_PIXELS) this.zoom(graph, bar);
    }

    search() {
      const text = this.input.value.trim().toLowerCase();
      const shares = this.graphs.map((graph) => {
        const run = this.graphs.length > 1 ? ` of the ${graph.element.getAttribute('aria-label')}` : '';
        return `${graph.search(text).toFixed(1)}%${run.toLowerCase()}`;
      });
      const words = this.section.querySelector('.match') ? `Matched ${shares.join(', ')}` : 'No match';
      this.section.querySelector('.matched').textContent = text ? words : '';
    }

    // Enter goes to the widest match of the last graph that has one. Esc clears the search.
    onSearchKey(event) {
      if (event.key === 'Escape' && this.input.value) {
        event.preventDefault();
        this.input.value = '';
        this.search();
      }
      const graph = this.graphs.filter(({ element }) => element.querySelector('.match')).pop();
      if (event.key !== 'Enter' || !graph) return;
      event.preventDefault();
      const widest = [...graph.element.querySelectorAll('.match')]
        .reduce((a, b) => (numberOf(b, '--w') > numberOf(a, '--w') ? b : a));
      this.reveal(graph, graph.bars.get(widest));
      widest.focus();
    }

    skip() {
      let next = this.section.nextElementSibling;
      while (next && next.hidden) next = next.nextElementSibling;
      if (next) next.focus();
    }
  }

  for (const controls of document.querySelectorAll('.controls')) {
    new FlameSection(controls.closest('section'));
  }
}
