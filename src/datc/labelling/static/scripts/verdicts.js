// What can be said of chosen series, in the grid and in the enlarged view alike.
import { button } from "./dom.js";
import { placing } from "./picker.js";

/**
 * `own` gives the group that confirming means, if any, and `isJunk` whether they are left out.
 * `record` takes an action and its details, and adds which series they are about.
 * @param {App} app
 */
export function verdicts(app, { own, isJunk, record }) {
  const assign = (target) => record("assign", target);
  const ways = placing(app, { groups: app.session.choices, choose: assign, title: "Move to" });
  const confirm = () => own() && assign({ group: own() });
  const exclude = () => record("exclude");
  return {
    buttons: () => [
      own() && button("Confirm", confirm, { key: "y", kind: ".primary" }),
      ways.findButton("Move to…"),
      ways.newButton(),
      isJunk()
        ? button("Bring back", () => record("include"))
        : button("Junk", exclude, { key: "j" }),
    ],
    keys: () => ({ ...ways.keys(), y: confirm, j: exclude }),
  };
}
