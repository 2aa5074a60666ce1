// Which series of a list are selected: some, or all that are left in it but some.

export function newSelection() {
  const [added, removed] = [new Set(), new Set()];
  let isAll = false;

  /** @param {Member} member */
  const isImplied = (member) => isAll && member.is_left;

  return {
    /** @param {Member} member */
    has: (member) => (isImplied(member) ? !removed.has(member.row) : added.has(member.row)),
    /** @param {Member} member */
    set(member, isSelected) {
      const exceptions = isImplied(member) ? removed : added;
      exceptions[isSelected === isImplied(member) ? "delete" : "add"](member.row);
    },
    reset(toAll = false) {
      added.clear();
      removed.clear();
      isAll = toAll;
    },
    /** `nLeft` counts what "all" stands for. */
    count: (nLeft) => (isAll ? nLeft : 0) + added.size - removed.size,
    /** As a request names them. */
    series: (listing) => ({ rows: [...added], ...(isAll && { listing, but: [...removed] }) }),
  };
}
