// The chat page.

import "./shell.js";
import "./attachments.js";
import "./commands.js";
import "./composer.js";
import "./copying.js";
import "./jumping.js";
import "./panel.js";
import "./socket.js";
import "./transcript.js";
