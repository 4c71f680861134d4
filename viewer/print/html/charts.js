'use strict';
// A cursor for the charts over time. It follows the pointer, and returns to the step that was
// chosen by a click or a key. The charts of memory share one, which also chooses the table of what
// was live.
{
  const KEY_STEPS = {
    ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1,
    PageDown: -10, PageUp: 10, Home: -Infinity, End: Infinity,
  };

  class Cursor {
    constructor(plots, moments) {
      this.plots = plots;
      this.moments = moments;
      this.readings = new Map(plots.map((plot) => [plot, plot.dataset.readings.split('\n')]));
      this.steps = this.readings.get(plots[0]).length;
      for (const plot of plots) this.listenTo(plot);
      const leader = plots.filter((plot) => 'leads' in plot.dataset).pop() || plots[0];
      this.choose(Number(leader.getAttribute('aria-valuenow')));
    }

    listenTo(plot) {
      const stepUnder = (event) => {
        const box = plot.getBoundingClientRect();
        return this.clamp(Math.floor((event.clientX - box.left) / box.width * this.steps));
      };
      plot.addEventListener('pointermove', (event) => this.show(stepUnder(event)));
      plot.addEventListener('pointerleave', () => this.show(this.chosen));
      plot.addEventListener('click', (event) => this.choose(stepUnder(event)));
      plot.addEventListener('keydown', (event) => {
        if (!(event.key in KEY_STEPS) || event.altKey) return;
        event.preventDefault();
        this.choose(this.clamp(this.chosen + KEY_STEPS[event.key]));
      });
    }

    clamp(step) {
      return Math.max(0, Math.min(step, this.steps - 1));
    }

    show(step) {
      for (const plot of this.plots) {
        plot.style.setProperty('--cursor', (step + 0.5) / this.steps);
        plot.closest('figure').querySelector('.reading').textContent = this.readings.get(plot)[step];
      }
    }

    choose(step) {
      this.chosen = step;
      this.show(step);
      for (const plot of this.plots) {
        plot.setAttribute('aria-valuenow', step);
        plot.setAttribute('aria-valuetext', this.readings.get(plot)[step]);
      }
      const latest = this.moments.filter((moment) => Number(moment.dataset.step) <= step).pop();
      for (const moment of this.moments) moment.hidden = moment !== latest;
    }
  }

  for (const charts of document.querySelectorAll('.charts')) {
    const plots = [...charts.querySelectorAll('.plot')];
    if (charts.classList.contains('linked')) {
      new Cursor(plots, [...charts.parentElement.querySelectorAll('.moment')]);
    } else {
      for (const plot of plots) new Cursor([plot], []);
    }
  }
}
