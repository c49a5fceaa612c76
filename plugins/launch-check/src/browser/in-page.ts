// These functions are sent to the page as text, so each may use nothing from outside itself.

export interface Layout {
  overflow: string[];
  clipped: string[];
  overlap: string[];
  tiny: string[];
  shift: number;
}

export function watchShifts(): void {
  let sum = 0;
  Object.defineProperty(window, 'launchCheckShift', { get: () => sum });
  new PerformanceObserver((list) => {
    // Nothing is typed or tapped, though a browser that plays a phone counts its own resize as input.
    for (const entry of list.getEntries()) sum += (entry as PerformanceEntry & { value: number }).value;
  }).observe({ type: 'layout-shift', buffered: true });
}

/** So that a key which the page shows is not in its picture. */
export function hideText(secrets: string[]): void {
  const hide = (text: string): string => secrets.reduce((shown, secret) => shown.replaceAll(secret, '••••'), text);
  const roots: Node[] = [document.documentElement];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node !== null; node = walker.nextNode()) {
      if (node instanceof Element && node.shadowRoot !== null) roots.push(node.shadowRoot);
      const isCode = node.parentElement?.localName === 'script';
      for (const name of isCode ? [] : ['nodeValue', 'value', 'placeholder', 'alt']) {
        const text: unknown = Reflect.get(node, name);
        if (typeof text === 'string' && hide(text) !== text) Reflect.set(node, name, hide(text));
      }
    }
  }
}

/** A service worker would answer requests itself. Playwright's block of it resolves to nothing, on which pages throw. */
export function holdServiceWorkers(): void {
  if ('serviceWorker' in navigator)
    Object.defineProperty(navigator.serviceWorker, 'register', {
      get: () => () => new Promise(() => {}),
      set: () => {},
    });
}

export function measureLayout(): Layout {
  const [MOST_TEXTS, MOST_FAULTS, SLACK, SMALLEST_TAP] = [1500, 10, 3, 24];
  const root = document.documentElement;
  const nameOf = (element: Element): string => {
    const own = element.id
      ? `#${element.id}`
      : [...element.classList]
          .slice(0, 2)
          .map((name) => `.${name}`)
          .join('');
    const words = element.textContent?.trim().replace(/\s+/g, ' ').slice(0, 30);
    return `${element.localName}${own}${words ? ` "${words}"` : ''}`;
  };
  const lineOf = (element: Element | null): Element[] =>
    element === null || element === root || element === document.body
      ? []
      : [element, ...lineOf(element.parentElement)];
  const styles = new Map<Element, CSSStyleDeclaration>();
  const styleOf = (element: Element): CSSStyleDeclaration =>
    styles.get(element) ?? (styles.set(element, getComputedStyle(element)).get(element) as CSSStyleDeclaration);
  const isShown = (element: Element): boolean =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    element.closest('[aria-hidden=true], [inert]') === null &&
    // Text for screen readers alone is kept in a box of one pixel.
    !lineOf(element).some(
      (each) =>
        styleOf(each).overflow !== 'visible' &&
        Math.min(each.clientWidth, each.clientHeight) <= 1 &&
        styleOf(each).display !== 'inline',
    );
  const isPinned = (element: Element): boolean =>
    lineOf(element).some((each) => /fixed|sticky/.test(styleOf(each).position));
  const boxesAround = (element: Element | null): Element[] =>
    lineOf(element).filter((each) => styleOf(each).overflow !== 'visible' && styleOf(each).display !== 'inline');

  const isWide = (element: Element | null): boolean =>
    element !== null && element.getBoundingClientRect().right + scrollX > root.clientWidth + 1;
  const wide = root.scrollWidth > root.clientWidth + 1 ? [...document.body.querySelectorAll('*')] : undefined;
  const culprits = wide?.filter(
    (each) =>
      isWide(each) && !isWide(each.parentElement) && !isPinned(each) && boxesAround(each.parentElement).length === 0,
  );
  const overflow =
    culprits === undefined
      ? []
      : [
          `it is ${root.scrollWidth} px wide${culprits.length > 0 ? `, because of ${culprits.slice(0, 3).map(nameOf).join(', ')}` : ''}`,
        ];

  const texts: { element: Element; rect: DOMRect }[] = [];
  const clipped = new Set<string>();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node !== null && texts.length < MOST_TEXTS; node = walker.nextNode()) {
    const element = node.parentElement;
    if (element === null || !node.nodeValue?.trim() || element.closest('svg, select') !== null || !isShown(element))
      continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const whole = range.getBoundingClientRect();
    // A line's box is taller than its letters.
    const margin = 0.25 * Number.parseFloat(styleOf(element).fontSize);
    const boxes = boxesAround(element);
    const isInside = (rect: DOMRect, box: DOMRect): boolean =>
      rect.left > box.left - SLACK &&
      rect.right < box.right + SLACK &&
      rect.top + margin > box.top - SLACK &&
      rect.bottom - margin < box.bottom + SLACK;
    const [box] = boxes;
    if (box !== undefined && !/auto|scroll/.test(styleOf(box).overflow)) {
      const [edge, { textOverflow, webkitLineClamp }] = [box.getBoundingClientRect(), styleOf(box)];
      const isPartlyIn =
        whole.right > edge.left + SLACK &&
        whole.left < edge.right - SLACK &&
        whole.bottom > edge.top + SLACK &&
        whole.top < edge.bottom - SLACK;
      const isMeant =
        textOverflow === 'ellipsis' ||
        webkitLineClamp !== 'none' ||
        lineOf(element).some((each) => styleOf(each).animationIterationCount === 'infinite');
      // A carousel shows a part of its next slide.
      const isSlide = lineOf(element).some(
        (each) =>
          box.contains(each) &&
          each.previousElementSibling !== null &&
          each.getBoundingClientRect().left > edge.left + edge.width / 2 &&
          each.getBoundingClientRect().width > edge.width / 4,
      );
      if (isPartlyIn && !isInside(whole, edge) && !isMeant && !isSlide) clipped.add(nameOf(element));
    }
    if (isPinned(element)) continue;
    for (const rect of range.getClientRects())
      if (rect.right > 0 && rect.bottom > 0 && boxes.every((each) => isInside(rect, each.getBoundingClientRect())))
        texts.push({ element, rect: new DOMRect(rect.x, rect.y + margin, rect.width, rect.height - 2 * margin) });
  }

  const covers = (element: Element, other: Element): boolean =>
    lineOf(element).some(
      (each) =>
        !each.contains(other) && styleOf(each).position === 'absolute' && /^rgb\(/.test(styleOf(each).backgroundColor),
    );
  const overlap = new Set<string>();
  for (const [index, a] of texts.entries()) {
    for (const b of texts.slice(index + 1)) {
      const across = Math.min(a.rect.right, b.rect.right) - Math.max(a.rect.left, b.rect.left);
      const down = Math.min(a.rect.bottom, b.rect.bottom) - Math.max(a.rect.top, b.rect.top);
      if (
        across <= 2 * SLACK ||
        down <= SLACK ||
        a.element === b.element ||
        a.element.textContent === b.element.textContent
      )
        continue;
      if (!covers(a.element, b.element) && !covers(b.element, a.element))
        overlap.add(`${nameOf(a.element)} and ${nameOf(b.element)}`);
    }
  }

  const tiny = [
    ...document.querySelectorAll(
      'a[href], button, select, [role=button], input:is([type=button], [type=submit], [type=image])',
    ),
  ].flatMap((each) => {
    const { width, height, right } = each.getBoundingClientRect();
    const isInSentence =
      styleOf(each).display === 'inline' &&
      [...(each.parentElement?.childNodes ?? [])].some((node) => node instanceof Text && node.data.trim() !== '');
    const isTiny = Math.max(width, height) < SMALLEST_TAP && Math.min(width, height) > 1 && right > 0;
    return isTiny && !isInSentence && isShown(each)
      ? [`${nameOf(each)}, ${Math.round(width)} by ${Math.round(height)} px`]
      : [];
  });
  const some = (faults: Iterable<string>): string[] => [...faults].slice(0, MOST_FAULTS);
  return {
    overflow,
    clipped: some(clipped),
    overlap: some(overlap),
    tiny: some(tiny),
    shift: Reflect.get(window, 'launchCheckShift'),
  };
}
