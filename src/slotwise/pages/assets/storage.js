// Keeping work across a reload. It is kept in this tab only, since it may be a customer's.

const unkept = new Set(); // names. While there are any, the browser asks before it leaves the page

/** What was kept under this name, or null. */
export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(`slotwise-1 ${name}`));
  } catch {
    return null;
  }
}

/** Whether it could be kept. A browser's storage may be full, or switched off. */
export function keep(name, value) {
  try {
    sessionStorage.setItem(`slotwise-1 ${name}`, JSON.stringify(value));
    unkept.delete(name);
  } catch {
    unkept.add(name);
  }
  return !unkept.has(name);
}

addEventListener("beforeunload", (event) => unkept.size && event.preventDefault());
