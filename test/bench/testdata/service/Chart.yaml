apiVersion: v2
name: service
description: A web service, with the options that a platform team's chart usually has
version: 1.4.0
appVersion: 2.4.0
kubeVersion: ">=1.27.0-0"
