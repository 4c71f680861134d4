'use strict';
// The choice of measure, and links within the page. Without the script the page can still be read,
// in its first measure.
{
  const chooser = document.getElementById('measure');

  const showMeasure = (measure) => {
    for (const part of document.querySelectorAll('[data-measure]')) {
      part.hidden = part.dataset.measure !== measure;
    }
    if (chooser) chooser.value = measure;
  };

  // A link's target may be in another measure, in a folded file or outside a zoom.
  const goTo = (target) => {
    const section = target.closest('[data-measure]');
    const file = target.closest('details');
    if (section) showMeasure(section.dataset.measure);
    if (file) file.open = true;
    target.dispatchEvent(new Event('reveal', { bubbles: true }));
    if (target.matches('tr')) target.tabIndex = -1;
    target.focus({ preventScroll: true });
    target.scrollIntoView({ block: target.matches('section') ? 'start' : 'center' });
  };

  const followAddress = () => {
    const target = document.getElementById(location.hash.slice(1));
    if (target) goTo(target);
  };

  // The click itself is not followed: in an iframe's srcdoc it would load the outer page.
  document.addEventListener('click', (event) => {
    const link = event.target.closest('a');
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    location.hash = link.getAttribute('href');
    followAddress();
  });
  window.addEventListener('hashchange', followAddress);
  if (chooser) chooser.addEventListener('change', () => showMeasure(chooser.value));
  followAddress();
}
