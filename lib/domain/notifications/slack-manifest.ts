import type { AppsManifestCreateArguments } from "@slack/web-api";

export const LINK_SHORTCUT = "Link to Deedbook";

export const LINK_CODE_MINUTES = 10;

/** The app can post and open dialogs. It can read no message and no profile. */
export const SLACK_MANIFEST: AppsManifestCreateArguments["manifest"] = {
  display_information: { name: "Deedbook", description: "Approve or deny what agents ask to do" },
  features: {
    bot_user: { display_name: "Deedbook" },
    shortcuts: [{ type: "global", name: LINK_SHORTCUT, callback_id: "link", description: "Enter your link code" }],
  },
  oauth_config: { scopes: { bot: ["chat:write", "commands"] } },
  settings: { socket_mode_enabled: true, interactivity: { is_enabled: true }, token_rotation_enabled: false },
};
